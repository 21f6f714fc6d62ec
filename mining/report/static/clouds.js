// Word clouds: each word, heaviest first, takes the first free place on a spiral out from the middle.

const SVG = "http://www.w3.org/2000/svg";
const ruler = document.createElement("canvas").getContext("2d");
const FONT = getComputedStyle(document.body).fontFamily;
const SMALLEST_WORD = 11;
const FILLED = 0.47; // of the box, by the words' own areas
const ROOM_FOR_A_WORD = 1900; // square pixels

const sizeOf = ({ heft }, largest) => SMALLEST_WORD + heft * (largest - SMALLEST_WORD);
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function freePlace(wide, high, taken, width, height) {
  for (let turn = 0; turn < 150; turn += 0.17) {
    const reach = turn / 220;
    const left = (width - wide) / 2 + Math.cos(turn) * reach * width;
    const top = (height - high) / 2 + Math.sin(turn) * reach * height;
    const box = { left, top, right: left + wide, bottom: top + high };
    const isInside = left >= 0 && top >= 0 && box.right <= width && box.bottom <= height;
    if (isInside && !taken.some((other) => overlap(box, other))) return box;
  }
}

/** Darker than the cluster's own colour, so that pale ones can be read. */
function inkOf(colour) {
  const channels = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  const brightness = 0.3 * channels[0] + 0.59 * channels[1] + 0.11 * channels[2];
  return `rgb(${channels.map((channel) => Math.round(channel * Math.min(1, 108 / brightness)))})`;
}

/** The size of the heaviest word at which all of them are likely to fit. */
function largestSize(words, width, height) {
  const area = (largest) => words.reduce((sum, word) => sum + word.aspect * sizeOf(word, largest) ** 2, 0);
  let largest = Math.min(height / 4.5, width / 8);
  while (largest > 1.5 * SMALLEST_WORD && area(largest) > FILLED * width * height) largest *= 0.95;
  return largest;
}

function measured(words) {
  const [heaviest, lightest] = [words[0]?.[1], words.at(-1)?.[1]];
  return words.map(([word, weight]) => {
    const heft = heaviest > lightest ? ((weight - lightest) / (heaviest - lightest)) ** 0.7 : 0.25;
    const thickness = heft > 0.3 ? 600 : 400;
    ruler.font = `${thickness} 100px ${FONT}`;
    return { word, heft, thickness, aspect: ruler.measureText(word).width / 100 };
  });
}

function drawCloud(svg, spec) {
  const [weighed, colour] = spec.cases[state[spec.follows] ?? ""];
  const { width, height } = svg.getBoundingClientRect();
  const words = measured(weighed.slice(0, (width * height) / ROOM_FOR_A_WORD));
  const largest = largestSize(words, width, height);
  const taken = [];
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const { word, heft, thickness, aspect } of words) {
    const size = Math.min(sizeOf({ heft }, largest), (0.9 * width) / aspect);
    const box = size >= SMALLEST_WORD && freePlace(aspect * size + Math.max(6, size / 4), size * 1.16, taken, width, height);
    if (!box) continue;
    taken.push(box);
    const text = svg.appendChild(document.createElementNS(SVG, "text"));
    text.textContent = word;
    text.setAttribute("x", (box.left + box.right) / 2);
    text.setAttribute("y", box.top + size * 0.92);
    text.style.font = `${thickness} ${size}px ${FONT}`;
    text.style.textAnchor = "middle";
    text.style.fill = heft > 0.12 ? inkOf(colour) : "#5d6675";
  }
}

async function cloudImage(svg) {
  const { width, height } = svg.getBoundingClientRect();
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}
