// The report's style sheet.
#ifndef MBS_PLOT_DOCUMENT_STYLE_H
#define MBS_PLOT_DOCUMENT_STYLE_H

static const char report_style[] =
    "body{margin:0;background:#f3f5f8;color:#1c2430;overflow-wrap:break-word;"
    "font:16px/1.55 system-ui,-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif}\n"
    "main{max-width:860px;margin:0 auto;padding:40px clamp(16px,5vw,56px) 56px;background:#fff;"
    "box-shadow:0 0 0 1px #e3e7ed}\n"
    "h1{font-size:2.1em;line-height:1.15;margin:0 0 .3em;letter-spacing:-.02em}\n"
    "h2{font-size:1.4em;margin:2.2em 0 .6em;padding-top:.9em;border-top:1px solid #e3e7ed}\n"
    "header p,footer,figcaption{color:#4d5968}\n"
    "a{color:#0068b0;text-decoration:none}a:hover{text-decoration:underline}\n"
    "nav{display:flex;flex-wrap:wrap;gap:6px;margin:1.2em 0 1.6em}\n"
    "nav a{background:#eef3f9;border-radius:1em;padding:.2em .85em;font-size:.88em}\n"
    ".finding{margin:.9em 0;padding:.7em 1em;border-left:4px solid #9ba5b1;background:#f5f7f9;"
    "border-radius:0 6px 6px 0;white-space:pre-line}\n"
    ".finding b{display:block}\n"
    ".positive{border-color:#009e73;background:#eef9f5}\n"
    ".caution{border-color:#eba400;background:#fff8e8}\n"
    "figure{margin:2em 0;break-inside:avoid}\n"
    "figure img{display:block;height:auto;max-width:100%;margin:0 auto .6em}\n"
    "figcaption{font-size:.92em}figcaption b{color:#1c2430}\n"
    ".files{white-space:nowrap;font-size:.85em}.files a{margin-left:.6em}\n"
    ".table{overflow-x:auto;margin:1.2em 0}\n"
    "table{border-collapse:collapse;width:100%;font-size:.9em;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:left;vertical-align:top;padding:.4em 1em .4em 0;"
    "border-bottom:1px solid #e3e7ed}\n"
    "th{border-bottom:2px solid #c3cad4;vertical-align:bottom}\n"
    "details{margin:1em 0}summary{cursor:pointer;color:#0068b0}\n"
    "footer{margin-top:3em;font-size:.85em}\n"
    "@media print{body{background:none}main{box-shadow:none;padding:0}nav,.files{display:none}"
    "h2{break-after:avoid}}\n";

#endif
