function p = labels_from(varargin)
  % Call predict. Some learners' versions return the labels as their second output.
  outputs = cell(1, nargout('predict'));
  [outputs{:}] = predict(varargin{:});
  is_labels = @(v) numel(v) == rows(varargin{end}) && all(v(:) == round(v(:)));
  p = outputs{find(cellfun(is_labels, outputs), 1)};
end
