function slope = sigmoidGradient(z)
  % The derivative of the sigmoid at z, element by element.
  a = sigmoid(z);
  slope = a .* (1 - a);
end
