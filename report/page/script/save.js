// Saves a figure as SVG or PNG.
"use strict";

const dotsPerInch = 300;

// A canvas does not record its resolution. This is PNG's chunk for 11,811 dots a metre, with its checksum.
const resolutionChunk = Uint8Array.of(0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118);
const pngHeaderBytes = 33;

async function toPNG(svgText) {
  const image = new Image();
  image.src = "data:image/svg+xml," + encodeURIComponent(svgText);
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = Math.round((image.width / 96) * dotsPerInch);
  canvas.height = Math.round((image.height / 96) * dotsPerInch);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
  return new Blob([png.slice(0, pngHeaderBytes), resolutionChunk, png.slice(pngHeaderBytes)], { type: png.type });
}

async function saveFigure(figure, format) {
  const text = new XMLSerializer().serializeToString(figure.forPaper?.() ?? figure.querySelector("svg"));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "png" ? await toPNG(text) : new Blob([text], { type: "image/svg+xml" }));
  link.download = `${figure.dataset.file.slice(0, 60)}.${format}`;
  link.click();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.save) saveFigure(target.closest("figure"), target.dataset.save);
});
