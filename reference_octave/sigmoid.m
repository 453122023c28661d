function g = sigmoid(z)
  % The logistic function, element by element.
  g = 1 ./ (1 + exp(-z));
end
