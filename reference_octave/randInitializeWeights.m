function W = randInitializeWeights(L_in, L_out)
  % Uniform random weights within +-0.12, L_out x (1 + L_in).
  limit = 0.12;
  W = rand(L_out, 1 + L_in) * 2 * limit - limit;
end
