const form = document.getElementById("filter");
const claims = [...document.querySelectorAll(".claim")];

function applyFilter() {
  const { paper, verdict, words, shown } = form.elements;
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const claim of claims) {
    const text = claim.querySelector(".name").textContent.toLowerCase();
    claim.hidden = !(
      (!paper.value || claim.parentElement.dataset.paper === paper.value) &&
      (!verdict.value || claim.dataset.verdict.split(" ").includes(verdict.value)) &&
      wanted.every((word) => text.includes(word))
    );
  }
  for (const section of document.querySelectorAll(".paper")) {
    section.hidden = !section.querySelector(".claim:not([hidden])");
  }
  shown.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length}`;
}

// A link to a claim opens it, even if the filter hides it.
function reveal(hash) {
  const claim = claims.find((each) => `#${each.id}` === hash);
  if (!claim) return;
  if (claim.hidden) {
    form.reset();
    applyFilter();
  }
  claim.open = true;
  claim.scrollIntoView();
}

if (form) {
  const { expand } = form.elements;
  const allOpen = () => claims.every((claim) => claim.open || claim.hidden);
  const relabel = () => (expand.textContent = allOpen() ? "Collapse all" : "Expand all");
  form.hidden = false;
  form.addEventListener("input", applyFilter);
  form.addEventListener("input", relabel);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("toggle", relabel, true);
  expand.addEventListener("click", () => {
    const open = !allOpen();
    for (const claim of claims) claim.open = open;
  });
  document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash));

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = claims.filter((claim) => !claim.open);
    for (const claim of closed) claim.open = true;
  });
  addEventListener("afterprint", () => {
    for (const claim of closed) claim.open = false;
  });
  applyFilter();
  reveal(location.hash);
}
