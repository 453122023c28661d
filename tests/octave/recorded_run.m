function [x, fX, i, evaluations] = recorded_run(name, x0, max_iter)
  % Run fmincg on one of the objectives in recorded.json, and count the evaluations.
  global count;
  count = 0;
  evalc('[x, fX, i] = fmincg(@(x) objective(name, x), x0, struct("MaxIter", max_iter));');
  evaluations = count;
end

function [value, gradient] = objective(name, x)
  global count;
  count = count + 1;
  switch name
    case 'rosenbrock'
      a = x(1:end - 1);
      gap = x(2:end) - a .^ 2;
      value = sum(100 * gap .^ 2 + (1 - a) .^ 2);
      gradient = [-400 * a .* gap - 2 * (1 - a); 0] + [0; 200 * gap];
    case 'ripple'
      value = sum(x .^ 2 / 10 + sin(5 * x));
      gradient = x / 5 + 5 * cos(5 * x);
    case 'shelf'
      value = sum(tanh(40 * x) / 1000 + x .^ 2 / 1e4);
      gradient = (1 - tanh(40 * x) .^ 2) / 25 + x / 5000;
    case 'wall'
      value = merge(any(abs(x) > 2), Inf, sum(exp(x) - 5 * x));
      gradient = exp(x) - 5;
    case 'skewed'
      value = sumsq(x);
      gradient = 2 * x + 1;
    case 'uphill'
      value = sumsq(x);
      gradient = -2 * x;
    case 'overstated'
      value = sumsq(x) / 400;
      gradient = 2 * x;
  end
end
