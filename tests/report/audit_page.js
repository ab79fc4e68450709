// Evaluated in the report's page. Resolves to a description of each clipped or undefined item.
async () => {
  const waitForFrame = () => new Promise(requestAnimationFrame);
  const selectAll = (selector, root = document) => [...root.querySelectorAll(selector)];
  const isChartStale = (chart) =>
    Math.abs(chart.querySelector("svg")?.getAttribute("width") - chart.clientWidth) > 20;
  for (const details of selectAll("details")) details.open = true;
  do await waitForFrame();
  while (selectAll(".chart").some(isChartStale) || document.querySelector("[aria-busy]"));
  await waitForFrame();

  const faults = [];
  const checkContainment = (element, container) => {
    const [inner, outer] = [element, container].map((node) => node.getBoundingClientRect());
    if (inner.width && (inner.left < outer.left - 1 || inner.right > outer.right + 1))
      faults.push(`clipped: ${element.textContent.slice(0, 60)}`);
  };
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const label of selectAll(".chart svg text:not([opacity='0'])"))
    if (/\d/.test(label.textContent)) checkContainment(label, label.closest("svg"));
  for (const tile of selectAll(".tiles dd"))
    if (tile.scrollWidth > tile.clientWidth + 1) faults.push(`clipped: ${tile.textContent}`);
  for (const region of selectAll(".table")) {
    const pager = region.querySelector(".column-pager");
    const unseenHeaders = new Set(selectAll("th", region));
    const pageCount = pager.hidden ? 1 : Number(pager.textContent.match(/of (\d+)/)[1]);
    for (let pageIndex = 0; pageIndex < pageCount; pageIndex++) {
      checkContainment(region.querySelector("table"), region);
      for (const header of selectAll("th:not([hidden])", region)) unseenHeaders.delete(header);
      if (!pager.hidden) pager.lastChild.click();
    }
    for (const header of unseenHeaders) faults.push(`unreachable: ${header.textContent}`);
  }

  // Every heading of a number, and every abbreviation, is either everyday hockey or defined.
  const everydayHeading =
    /^(Age|Assists|Cap hits|Chance|Change|Contracts|Difference|Game|Games|Goals|Hires less releases|Lost|Mean error|Minutes|Per game|Players|Points|Qualified|Record|Salary cap|Teams|Goal difference|Saves|Shots|Starts|Time|Too little data|Total|Won|Years|\d{4}-\d\d)$/;
  const terms = selectAll("#glossary dt").map((term) => term.textContent.toLowerCase());
  const glossaryText = document.getElementById("glossary").textContent;
  const teams = selectAll("main a[href^='#/team?']").map((link) => link.textContent);
  const headings = selectAll("th:not(.text, .name, .prose) span, .tiles dt")
    .map((heading) => heading.textContent)
    .filter((text) => !everydayHeading.test(text) && !teams.includes(text));
  const proseText = selectAll("th, h2, h3, dt, .caption, .subtitle, svg .role-axis-title")
    .filter((element) => element.closest("main"))
    .flatMap((element) => [element, ...selectAll("*", element)])
    .flatMap((element) => [...element.childNodes].map((node) => node.nodeValue ?? ""))
    .join(" ");
  // The simulated league's team codes start with Q, X, Y or Z.
  const abbreviations = proseText.match(/\b(?![QXYZ][A-Z]{2}\b)(x?[A-Z]{2,}x?%?|xG|5v5)(?!\w)/g) ?? [];
  for (const text of new Set([...headings, ...abbreviations])) {
    const lowerText = text.toLowerCase();
    const isVerdict = /^(Hire|Keep|Release)$/.test(text) && glossaryText.includes(text);
    const isInTerm = abbreviations.includes(text) && terms.some((term) => term.split(/[ -]/).includes(lowerText));
    if (!isVerdict && !isInTerm && !terms.some((term) => lowerText.includes(term) || term.startsWith(`${lowerText} `)))
      faults.push(`undefined: ${text}`);
  }
  return faults;
}
