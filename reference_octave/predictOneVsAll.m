function p = predictOneVsAll(all_theta, X)
  % The label whose classifier is surest of each row of X, m x 1.
  p = predict(all_theta, X);
end
