// Reads and writes Kubernetes quantities. The numbers are close enough to draw, but not exact.

const binaryUnits = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const decimalUnits = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const factors = new Map([
  ...binaryUnits.map((unit, i) => [unit, 1024 ** i]),
  ...decimalUnits.map((unit, i) => [unit, 1000 ** (i - 3)]),
]);

// Takes a number, or text such as "500m", "32Gi" or "1e3". Anything else is 0.
export function parseQuantity(quantity) {
  const match = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/.exec(String(quantity).trim());
  return (match && Number(match[1]) * factors.get(match[2])) || 0;
}

const amountFormat = new Intl.NumberFormat('en', {maximumFractionDigits: 3});

// Writes an amount of a million or more in binary units, because it is almost always bytes.
export function formatQuantity(amount) {
  if (amount < 1e6) return amountFormat.format(amount);
  const power = binaryUnits.findLastIndex((unit, i) => amount >= 1024 ** i);
  return amountFormat.format(Math.round((amount / 1024 ** power) * 10) / 10) + binaryUnits[power];
}
