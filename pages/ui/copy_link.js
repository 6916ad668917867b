export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(document.createElement("button"));
  button.textContent = "Copy link";
  button.title = data.about;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = data.done;
      setTimeout(() => (button.textContent = "Copy link"), 3000);
    } catch {
      // Browsers keep the clipboard from plain http, which is what a classroom network has.
      prompt(data.about, location.href);
    }
  };
}
