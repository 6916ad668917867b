// Collects the fitted stops of the weight and ratio sliders for the live panel, and asks until it has them all.

export default function ({ data, setTriggerValue }) {
  if (document.stops?.id !== data.id) document.stops = { id: data.id, ready: {} };
  const { id, ready } = document.stops;
  for (const [stop, preview] of Object.entries(data.ready)) ready[stop] = JSON.parse(preview);
  document.dispatchEvent(new CustomEvent("live-stops"));
  const ask = () => setTriggerValue("more", { id, has: Object.keys(ready), at: Date.now() });
  clearTimeout(document.stops.timer);
  const timer = (document.stops.timer = data.wait && setTimeout(ask, data.wait));
  return () => clearTimeout(timer);
}
