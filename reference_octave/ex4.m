% The whole exercise. It reads ex4data1.mat, which `ex4py data .` writes, from the current folder.
if ~exist('ex4data1.mat', 'file')
  error('ex4data1.mat is not in this folder. Write it with the command: ex4py data .');
end
load('ex4data1.mat');
displayData(X(randperm(rows(X), 100), :));

if exist('ex4weights.mat', 'file')
  load('ex4weights.mat');
  for lambda = [0, 1, 3]
    J = nnCostFunction([Theta1(:); Theta2(:)], 400, 25, 10, X, y, lambda);
    printf('Cost of the given weights at lambda = %d: %f\n', lambda, J);
  end
else
  printf('There is no ex4weights.mat here, so its three costs are left out.\n');
end

printf('Sigmoid gradient at -1, -0.5, 0, 0.5, 1:%s\n', sprintf(' %f', sigmoidGradient(-1:0.5:1)));
checkNNGradients(0);
checkNNGradients(3);

rand('state', 42);
Theta1 = randInitializeWeights(400, 25);
Theta2 = randInitializeWeights(25, 10);
cost = @(p) nnCostFunction(p, 400, 25, 10, X, y, 1);
[nn_params, history] = fmincg(cost, [Theta1(:); Theta2(:)], optimset('MaxIter', 50));
Theta1 = reshape(nn_params(1:25 * 401), 25, 401);
Theta2 = reshape(nn_params(25 * 401 + 1:end), 10, 26);

displayData(Theta1(:, 2:end));
pred = predict(Theta1, Theta2, X);
printf('Final cost: %.5f\nTraining accuracy: %.2f%%\n', history(end), 100 * mean(pred == y));
