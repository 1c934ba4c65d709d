export const range = (count) => Array.from({ length: count }, (_, index) => index);

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function percentile(values, fraction) {
  const sorted = [...values].sort((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

export const median = (values) => percentile(values, 0.5);
