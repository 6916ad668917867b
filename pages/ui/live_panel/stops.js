// Hands the fitted stops of the weight and ratio sliders to the live panel, and asks for more until it has them all.

export default function ({ data, setTriggerValue }) {
  const hand = () => document.dispatchEvent(new CustomEvent("live-stops", { detail: data }));
  hand();
  document.addEventListener("live-stops-wanted", hand);
  const timer = data.wait && setTimeout(() => setTriggerValue("more", Date.now()), data.wait);
  return () => {
    clearTimeout(timer);
    document.removeEventListener("live-stops-wanted", hand);
  };
}
