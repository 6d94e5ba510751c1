for (const slider of document.querySelectorAll(".slider input")) {
  const move = () => slider.parentElement.style.setProperty("--split", slider.value + "%");
  slider.addEventListener("input", move);
  move();
}
