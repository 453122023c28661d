function [J, grad] = lrCostFunction(theta, X, y, lambda)
  % The regularised logistic cost and its gradient. X holds its ones column; y is 0 or 1.
  m = rows(X);
  h = sigmoid(X * theta);
  weights = [0; theta(2:end)];
  J = -sum(y .* log(h) + (1 - y) .* log(1 - h)) / m + lambda / (2 * m) * sumsq(weights);
  grad = (X' * (h - y) + lambda * weights) / m;
end
