function numgrad = computeNumericalGradient(J, theta)
  % Central differences of the function J, in the shape of theta.
  step = 1e-4;
  numgrad = theta;
  for k = 1:numel(theta)
    above = theta;
    below = theta;
    above(k) = theta(k) + step;
    below(k) = theta(k) - step;
    numgrad(k) = (J(above) - J(below)) / (2 * step);
  end
end
