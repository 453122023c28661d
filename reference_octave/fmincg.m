function [X, fX, i] = fmincg(f, X, options, varargin)
  % Minimise f(X, ...), which returns a value and a gradient, from the column X.
  % This is Carl Edward Rasmussen's conjugate-gradient method.
  %
  % options.MaxIter (100) counts line searches or, if negative, evaluations. As a pair, it also
  % gives the fall in value that the first step should expect. fX has the value after each
  % successful search, and i is the count that was reached.
  budget = [100, 1];
  if nargin > 2 && isfield(options, 'MaxIter') && ~isempty(options.MaxIter)
    budget(1:numel(options.MaxIter)) = options.MaxIter;
  end
  by_evaluations = budget(1) < 0;
  objective = @(x) feval(f, x, varargin{:});

  [J, g] = objective(X);
  i = double(by_evaluations);
  s = -g;
  slope = -s' * s;
  t = budget(2) / (1 - slope);
  fX = zeros(0, 1);
  failures = 0;

  while i < abs(budget(1)) && failures < 2
    spare = 20;
    if by_evaluations
      spare = min(20, -budget(1) - i - 1);
    end
    start = struct('t', 0, 'x', X, 'value', J, 'slope', slope);
    [succeeded, probe, evaluations] = line_search(objective, start, s, t, spare);
    i = i + merge(by_evaluations, evaluations, 1);
    new = probe.gradient;

    if succeeded
      X = probe.x;
      J = probe.value;
      fX(end + 1, 1) = J;
      printf('Iteration %4i | Cost: %4.6e\r', i, J);
      fflush(stdout);
      s = (new' * new - g' * new) / (g' * g) * s - new;
      if new' * s > 0
        s = -new;
      end
      t = probe.t * min(100, slope / (new' * s - realmin));
      slope = new' * s;
      failures = 0;
    else
      % Start afresh downhill, as judged at the failed probe.
      s = -new;
      slope = -s' * s;
      t = 1 / (1 - slope);
      failures = failures + 1;
    end
    g = new;
  end
  printf('\n');
end

function [succeeded, probe, evaluations] = line_search(f, start, s, t, spare)
  % Look along s, from the step t, for a point that meets the Wolfe-Powell conditions.
  near = start;
  cap = [];
  probe = advance(f, start, s, t);
  for evaluations = 1:spare + 1
    overshot = probe.value > start.value + 0.01 * probe.t * start.slope ...
               || probe.slope > -0.5 * start.slope;
    succeeded = ~overshot && probe.slope > 0.5 * start.slope;
    if succeeded || evaluations > spare
      return;
    elseif overshot
      cap = probe.t;
      by = step_back(near, probe, start.value);
    else
      by = step_further(near, probe, cap);
      near = probe;
    end
    probe = advance(f, probe, s, by);
  end
end

function probe = advance(f, probe, s, by)
  probe.t = probe.t + by;
  probe.x = probe.x + by * s;
  [probe.value, probe.gradient] = f(probe.x);
  probe.slope = probe.gradient' * s;
end

function [w, A, B, R] = cubic(near, probe)
  % Fit a cubic through two probes. Its minimum is (R - B) / A beyond the probe.
  w = near.t - probe.t;
  A = 6 * (probe.value - near.value) / w + 3 * (probe.slope + near.slope);
  B = 3 * (near.value - probe.value) - w * (near.slope + 2 * probe.slope);
  R = sqrt(B * B - A * probe.slope * w * w);
  if ~isreal(R)
    R = NaN;
  end
end

function u = step_back(near, probe, first_value)
  [w, A, B, R] = cubic(near, probe);
  if probe.value > first_value
    u = w - 0.5 * near.slope * w * w / (near.slope * w + probe.value - near.value);
  else
    u = (R - B) / A;
  end
  if ~isfinite(u)
    u = w / 2;
  end
  u = max(min(u, 0.1 * w), 0.9 * w);
end

function u = step_further(near, probe, cap)
  % cap is a step that is known to overshoot, or empty.
  [w, ~, B, R] = cubic(near, probe);
  u = -probe.slope * w * w / (B + R);
  if isempty(cap) && ~(0 <= u && u <= 2 * probe.t)
    u = 2 * probe.t;
  elseif ~isempty(cap) && ~(0 <= u && u <= cap - probe.t)
    u = (cap - probe.t) / 2;
  elseif u < -0.1 * w
    u = -0.1 * w;
  elseif ~isempty(cap)
    u = max(u, 0.9 * (cap - probe.t));
  end
end
