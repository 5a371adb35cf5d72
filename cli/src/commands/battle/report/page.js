const data = JSON.parse(document.getElementById("data").textContent);
const { study, film, matrix, sweep, comparison } = data;

function drawBattle() {
  if (comparison) {
    const verdict = drawComparison(comparison, study);
    const named = (rows, version) => rows.map((row) => ({ ...row, version }));
    drawStudy(data, [...named(data.outliers, "after"), ...named(comparison.outliers, "before")]);
    return verdict;
  }
  const verdict = sweep ? drawSweep(sweep, study) : studyVerdict(study);
  drawStudy(data, data.outliers);
  return verdict;
}

const facts = matrix
  ? [`${matrix.count} against ${matrix.count}`, `${number(matrix.runs)} runs of each pair`]
  : [`${number(film.units)} units`, ...(sweep || comparison ? [`${number(study.runs)} runs of each`] : [])];
document.getElementById("verdict").textContent = matrix ? drawMatrix(matrix) : drawBattle();
document.getElementById("subject").textContent = [data.title, ...facts, `seed ${data.seed}`].join(" · ");
document.title = `${data.title} · Maniple report`;
