function W = debugInitializeWeights(fan_out, fan_in)
  % Fixed weights sin(1)/10, sin(2)/10, ..., fan_out x (1 + fan_in).
  count = fan_out * (1 + fan_in);
  W = reshape(sin(1:count) / 10, fan_out, []);
end
