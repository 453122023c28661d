function [J, grad] = nnCostFunction(nn_params, input_layer_size, hidden_layer_size, ...
                                    num_labels, X, y, lambda)
  % The regularised cost and its unrolled gradient. X is m x n; y holds m labels in 1..K.
  % hidden_layer_size may list any number of layers.
  sizes = [input_layer_size, hidden_layer_size(:)', num_labels];
  L = numel(sizes) - 1;
  m = rows(X);
  Y = double(y(:) == 1:num_labels);

  % Forward: roll up each Theta and pass the examples through it.
  H = X;
  used = 0;
  for l = 1:L
    count = sizes(l + 1) * (1 + sizes(l));
    Theta{l} = reshape(nn_params(used + (1:count)), sizes(l + 1), []);
    used = used + count;
    a{l} = [ones(m, 1), H];
    z{l + 1} = a{l} * Theta{l}';
    H = sigmoid(z{l + 1});
  end
  J = -sum(sum(Y .* log(H) + (1 - Y) .* log(1 - H))) / m;

  % Backward: each layer adds its penalty to J and its gradient to the front of grad.
  delta = H - Y;
  grad = [];
  for l = L:-1:1
    weights = Theta{l}(:, 2:end);
    J = J + lambda / (2 * m) * sumsq(weights(:));
    D = (delta' * a{l} + lambda * [zeros(rows(weights), 1), weights]) / m;
    grad = [D(:); grad];
    if l > 1
      delta = (delta * weights) .* sigmoidGradient(z{l});
    end
  end
end
