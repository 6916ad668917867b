export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(document.createElement("button"));
  button.textContent = "Copy link";
  button.title = data.about;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(address(data.without));
      button.textContent = data.done;
      setTimeout(() => (button.textContent = "Copy link"), 3000);
    } catch {
      // Browsers keep the clipboard from plain http, which is what a classroom network has.
      prompt(data.about, address(data.without));
    }
  };
}

// The token that finds this visitor's work again is not for anyone else.
function address(without) {
  const url = new URL(location.href);
  url.searchParams.delete(without);
  return url.href;
}
