// Units walk through each other, and a fight often ends as a heap on one spot. So a dot that would cover
// another is moved to the nearest free place, which is found on a grid with `FINENESS` cells to a gap.
const FINENESS = 3;
// From one dot to the next, in radii.
const GAP = 1.9;

// The radius at which most dots find room near their true places, so that a dense front stays a front.
// A few dots are not made that small, since they take little room however they are spread.
function roomyRadius(dots) {
  const [side, counts] = [24, new Map()];
  const squares = dots.map(({ x, y }) => Math.floor(y / side) * 4096 + Math.floor(x / side));
  squares.forEach((square) => counts.set(square, (counts.get(square) ?? 0) + 1));
  const crowding = squares.map((square) => counts.get(square)).sort((left, right) => left - right)[Math.floor(dots.length * 0.75)];
  return Math.max(side * Math.sqrt(1.5 / (crowding ?? 1)) / GAP, 70 / Math.sqrt(dots.length), 1);
}

// The steps from a cell to those within `reach` of it, from the nearest.
const stepsWithin = (reach) => upTo((2 * reach + 1) ** 2)
  .map((place) => [(place % (2 * reach + 1)) - reach, Math.floor(place / (2 * reach + 1)) - reach])
  .map(([across, down]) => [across, down, Math.hypot(across, down)])
  .filter((step) => step[2] < reach)
  .sort((left, right) => left[2] - right[2]);
const COVERED = stepsWithin(FINENESS);
let spiral;

// Moves the `x` and `y` of `dots` so that they stand about `gap` apart, within `width` and `height`.
function spreadOut(dots, gap, width, height) {
  spiral ??= stepsWithin(50 * FINENESS);
  const cell = gap / FINENESS;
  const [columns, rows] = [width, height].map((side) => Math.floor(side / cell));
  const isTaken = new Uint8Array(columns * rows);
  const isInside = (column, row) => column > 1 && column < columns - 1 && row > 1 && row < rows - 1;
  // For each part of the grid, how far the search from it has come.
  const searched = new Map();
  for (const dot of dots) {
    let [column, row] = [dot.x, dot.y].map((part) => Math.round(part / cell));
    if (isTaken[row * columns + column]) {
      const [left, top] = [column, row].map((index) => index - (index % 2));
      const isFree = (step) => isInside(left + step[0], top + step[1]) && !isTaken[(top + step[1]) * columns + left + step[0]];
      let step = searched.get(top * columns + left) ?? 0;
      while (step < spiral.length && !isFree(spiral[step])) step++;
      searched.set(top * columns + left, step);
      if (step < spiral.length) [column, row] = [left + spiral[step][0], top + spiral[step][1]];
      [dot.x, dot.y] = [column * cell, row * cell];
    }
    for (const [across, down] of COVERED) isTaken[(row + down) * columns + column + across] = 1;
  }
}
