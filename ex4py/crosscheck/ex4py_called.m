function taken = ex4py_called(name, varargin)
  % Note a call of the learner's function `name`: keep its 1st, 2nd, 4th, 8th ... and its latest.
  % Given a number, allow the script so many seconds. Given nothing, hand the calls over.
  mlock();
  persistent calls = struct();
  persistent counts = struct();
  persistent deadline = Inf;
  if nargin == 0
    taken = structfun(@(kept) kept(unique([1, min(2, end), ceil(end / 2), max(1, end - 2), end])), ...
                      calls, 'UniformOutput', false);
  elseif isnumeric(name)
    deadline = time() + name;
  elseif time() > deadline
    error('its time was up');
  else
    if ~isfield(counts, name)
      counts.(name) = 0;
    end
    counts.(name) += 1;
    calls.(name){1 + ceil(log2(counts.(name)))} = varargin;
  end
end
