function [params, fX] = seeded_training(seed, X, y)
  % The exercise's training run, from a seed.
  rand('state', seed);
  Theta1 = randInitializeWeights(400, 25);
  Theta2 = randInitializeWeights(25, 10);
  cost = @(p) nnCostFunction(p, 400, 25, 10, X, y, 1);
  evalc('[params, fX] = fmincg(cost, [Theta1(:); Theta2(:)], optimset("MaxIter", 50));');
end
