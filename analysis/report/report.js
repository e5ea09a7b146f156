// Sorts and filters each table of points. Rows enter the page a few hundred at a time, as it is scrolled to.
"use strict";

for (const table of document.querySelectorAll(".points")) {
    const BATCH = 200;
    const body = table.querySelector("tbody"), scroller = table.querySelector(".scroll");
    const rows = [...body.rows, ...(body.querySelector("template")?.content.children ?? [])];
    const headings = [...table.querySelectorAll("th")];
    const collator = new Intl.Collator("en", { numeric: true });
    let matching = rows;

    const controls = Object.assign(document.createElement("div"), { className: "controls" });
    const filter = Object.assign(document.createElement("input"), {
        type: "search", placeholder: "Filter by words", ariaLabel: "Filter by words",
    });
    const count = document.createElement("span");
    controls.append(filter, count);
    table.prepend(controls);

    const showMore = () => body.append(...matching.slice(body.rows.length, body.rows.length + BATCH));

    const refresh = () => {
        const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
        const textOf = row => [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase();
        matching = rows.filter(row => words.every(word => textOf(row).includes(word)));
        count.textContent = `${matching.length} of ${rows.length} points`;
        body.replaceChildren();
        scroller.scrollTop = 0;
        showMore();
    };

    // Numbers, then words; empty cells come last either way.
    const sortBy = (heading, column) => {
        const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
        const keys = new Map(rows.map(row => {
            const { dataset, textContent: text } = row.cells[column];
            return [row, { rank: dataset.n ? 0 : text ? 1 : 2, number: Number(dataset.n), text }];
        }));
        rows.sort((first, second) => {
            const a = keys.get(first), b = keys.get(second);
            return a.rank - b.rank || sign * (a.rank ? collator.compare(a.text, b.text) : a.number - b.number);
        });
        headings.forEach(other => other.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        refresh();
    };

    headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
    filter.addEventListener("input", refresh);
    scroller.addEventListener("scroll", () => {
        if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) showMore();
    });
    refresh();
}
