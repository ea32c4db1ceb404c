% From a phase history to a picture. It writes example_backproject.png, and opens no window.

c = 299792458;

% A radar flies 3 degrees of an arc, 10 km from the scene's centre and 30 degrees above it.
pulses = 256;
azimuth = linspace(-91.5, -88.5, pulses);
x = 10e3 * cosd(30) * cosd(azimuth);
y = 10e3 * cosd(30) * sind(azimuth);
z = 10e3 * sind(30) * ones(1, pulses);
r0 = sqrt(x.^2 + y.^2 + z.^2);

% The phase history of three targets: frequencies x pulses, with zero phase at r0.
samples = 256;
f0 = 9.3e9;
df = 2.5e6;
f = f0 + df * (0:samples - 1)';
targets = [0 0 1; 6 4 0.5; -8 -5 0.25];    % x, y and amplitude
history = zeros(samples, pulses);
for target = targets'
    range = sqrt((x - target(1)).^2 + (y - target(2)).^2 + z.^2);
    history = history + target(3) * exp(-4i * pi * f * (range - r0) / c);
end

% Hann windows, and profiles padded to 16 times the length so that linear interpolation suffices.
% They are scaled so that a target images to its amplitude.
taper = @(n) 2 / n * sin(pi * (0.5:n)' / n).^2;
L = 16 * samples;
profiles = L * fftshift(ifft(history .* (taper(samples) * taper(pulses)'), L, 1), 1);

im = samebits_backproject(profiles, f0, r0, x, y, z, 481, 321, df, -12, 12, -8, 8, 'PhaseReference', 'r0');

for target = targets'
    pixel = im(round(20 * (target(2) + 8)) + 1, round(20 * (target(1) + 12)) + 1);
    fprintf('the target at (%g, %g) has amplitude %.2f\n', target(1), target(2), abs(pixel));
end

% The top 50 dB, with y upward.
decibels = 20 * log10(abs(im) / max(abs(im(:))));
imwrite(uint8(255 * (1 + flipud(decibels) / 50)), 'example_backproject.png');
