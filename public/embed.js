// Optional, on a page that embeds Holdout: fits each frame's height to what it shows.
addEventListener("message", ({ data, source }) => {
  const height = /^holdout-height (\d+)$/.exec(data)?.[1];
  const frame = [...document.querySelectorAll("iframe")].find((frame) => frame.contentWindow === source);
  if (frame && Number(height) > 0) frame.style.height = `${height}px`;
});
