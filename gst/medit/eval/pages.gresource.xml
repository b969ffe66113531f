<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/medit">
    <file>common.css</file>
    <file>common.js</file>
    <file>report.css</file>
    <file>report.html</file>
    <file>report.js</file>
    <file>study.css</file>
    <file>study.html</file>
    <file>study.js</file>
    <file compressed="true">chart.min.js</file>
  </gresource>
</gresources>
