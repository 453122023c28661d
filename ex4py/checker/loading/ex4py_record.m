function taken = ex4py_record(k, varargin)
  % Keep the values that statement k has just set: its first 63, and its latest.
  % With no arguments, hand all of them over, and start again.
  mlock();
  persistent records = {};
  persistent counts = [];
  persistent latest = [];
  if nargin == 0
    taken = records;
    records = {};
    counts = latest = [];
    return
  end
  if k > numel(counts)
    counts(k) = 0;
  end
  counts(k) += 1;
  if counts(k) <= 64
    latest(k) = numel(records) + 1;
  end
  records{latest(k)} = {k, varargin};
end
