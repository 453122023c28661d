function difference = checkNNGradients(lambda)
  % Print the numerical and the analytical gradient of a 3-5-3 network, and how far apart they are.
  if nargin < 1
    lambda = 0;
  end
  params = [debugInitializeWeights(5, 3)(:); debugInitializeWeights(3, 5)(:)];
  X = debugInitializeWeights(5, 2);
  J = @(p) nnCostFunction(p, 3, 5, 3, X, [2; 3; 1; 2; 3], lambda);

  [~, analytical] = J(params);
  numerical = computeNumericalGradient(J, params);
  difference = norm(numerical - analytical) / norm(numerical + analytical);
  printf('%14s%14s\n', 'numerical', 'analytical');
  printf('%14.6e%14.6e\n', [numerical, analytical]');
  printf('Relative difference: %g (under 1e-9 when backpropagation is right)\n', difference);
end
