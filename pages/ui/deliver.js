// Presses the hidden download button once for each file.

export default function ({ data }) {
  const file = `${data.file} ${data.digest}`;
  const timer = setInterval(() => {
    const button = document.querySelector(".st-key-delivery [data-testid=stDownloadButton] button:enabled");
    if (!button) return;
    clearInterval(timer);
    if (document.documentElement.dataset.delivered === file) return;
    document.documentElement.dataset.delivered = file;
    button.click();
  }, 30);
  return () => clearInterval(timer);
}
