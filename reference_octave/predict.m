function p = predict(varargin)
  % predict(Theta1, ..., ThetaL, X): the label in 1..K of each row of X, m x 1.
  H = varargin{end};
  for l = 1:nargin - 1
    H = sigmoid([ones(rows(H), 1), H] * varargin{l}');
  end
  [~, p] = max(H, [], 2);
end
