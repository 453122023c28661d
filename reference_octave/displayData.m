function [h, display_array] = displayData(X, example_width)
  % Lay out each row of X as a tile, scaled to +-1, and draw the grid if there is a screen.
  [m, n] = size(X);
  if nargin < 2
    example_width = round(sqrt(n));
  end
  height = n / example_width;
  down = floor(sqrt(m));
  across = ceil(m / down);

  display_array = -ones(1 + down * (height + 1), 1 + across * (example_width + 1));
  for k = 1:m
    top = 1 + floor((k - 1) / across) * (height + 1);
    left = 1 + mod(k - 1, across) * (example_width + 1);
    tile = reshape(X(k, :), height, example_width);
    display_array(top + (1:height), left + (1:example_width)) = tile / max(abs(tile(:)));
  end

  h = [];
  if have_window_system() && ~isempty(available_graphics_toolkits())
    h = imagesc(display_array, [-1, 1]);
    colormap(gray);
    axis image off;
    drawnow;
  end
end
