"use strict";

const pageData = JSON.parse(document.getElementById("data").textContent);
const getElement = (id) => document.getElementById(id);

/** Creates a `tagName` element with `properties`. String `children` become text nodes. */
function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}
