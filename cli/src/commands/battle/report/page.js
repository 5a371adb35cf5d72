const data = JSON.parse(document.getElementById("data").textContent);
const { study, matrix, sweep, comparison, gate } = data;

function facts() {
  if (gate) return [];
  if (matrix) return [counted(matrix.ranking.length, "kind"), `${counted(matrix.runs, "run")} of each pair`];
  return [counted(sum(study.armies.map((army) => army.units)), "unit"), counted(study.runs, "run")];
}

document.title = `${data.header[0]} · Maniple report`;
document.getElementById("verdict").textContent = data.headline;
replace(document.getElementById("subject"), [...data.header, ...facts(), `seed ${data.seed}`].map((fact) => html("li", {}, fact)));

if (gate) drawGate(gate);
else if (matrix) drawMatrix(matrix, data.matrix_comparison);
else if (comparison) {
  drawComparison(comparison, study);
  const named = (rows, version) => rows.map((row) => ({ ...row, version }));
  drawStudy(data, [...named(data.outliers, "after"), ...named(comparison.outliers, "before")]);
} else {
  if (sweep) drawSweep(sweep, study);
  drawStudy(data, data.outliers);
}
fitAll();
addEventListener("resize", fitAll);
