function p = predictOneVsAll(all_theta, X)
  % The label whose classifier is surest of each row of X, m x 1.
  [~, p] = max(sigmoid([ones(rows(X), 1), X] * all_theta'), [], 2);
end
