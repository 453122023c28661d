function all_theta = oneVsAll(X, y, num_labels, lambda)
  % Train a classifier for each label. X is m x n, and the result is num_labels x (n + 1).
  X = [ones(rows(X), 1), X];
  start = zeros(columns(X), 1);
  for k = 1:num_labels
    all_theta(k, :) = fmincg(@lrCostFunction, start, optimset('MaxIter', 50), X, y == k, lambda);
  end
end
