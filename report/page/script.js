"use strict";

const pngDotsPerPoint = 300 / 72;

async function toPNG(svg, text) {
  const image = new Image();
  image.src = "data:image/svg+xml," + encodeURIComponent(text);
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(svg.viewBox.baseVal.width * pngDotsPerPoint);
  canvas.height = Math.round(svg.viewBox.baseVal.height * pngDotsPerPoint);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

async function saveFigure(figure, format) {
  const svg = figure.querySelector("svg");
  const text = new XMLSerializer().serializeToString(svg);
  const blob = format === "png" ? await toPNG(svg, text) : new Blob([text], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${figure.dataset.file.slice(0, 60)}.${format}`;
  link.click();
}

const picker = document.getElementById("picker");

// Each learner's part of the page is kept gzipped in their entry of the list until it is chosen.
async function showLearner() {
  const chosen = picker.selectedOptions[0];
  const packed = Uint8Array.from(atob(chosen.dataset.part), (letter) => letter.charCodeAt(0));
  const html = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  if (chosen.selected) document.getElementById("chosen").innerHTML = html;
}

if (picker) {
  picker.addEventListener("change", showLearner);
  // By then a browser has put back the choice made before a reload.
  addEventListener("pageshow", showLearner);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.save) saveFigure(target.closest("figure"), target.dataset.save);
  if (target.dataset.learner) {
    picker.value = target.dataset.learner;
    showLearner();
    document.getElementById("learner").scrollIntoView();
  }
});
