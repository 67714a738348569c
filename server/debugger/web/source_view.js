// A domain's files, with one line marked.
import {byId, element, fill, option} from './dom.js';

let path = '';

/**
 * @param {import('./messages').SourceFile[]} files
 * @param {string} [location] "file:line:column". Without one, the view stays where it is.
 */
export function showSource(files, location = '') {
  const [, named, line] = /^(.*):(\d+):\d+$/s.exec(location) ?? ['', path, '0'];
  const file = files.find((each) => each.path === named) ?? files[0];
  const scrollTop = file.path === path ? byId('source-text')?.scrollTop : 0;
  path = file.path;

  const select = element('select', {ariaLabel: 'File', value: path},
      files.map((each) => option(each.path)));
  select.onchange = () => showSource(files, `${select.value}:0:0`);
  const lines = file.text.split(/\r?\n/).map((text) => `${text}\n`);
  const at = Number(line);
  const mark = at > 0 && element('mark', '', lines[at - 1]);
  const text = element('div', {id: 'source-text', className: 'scroll'},
      element('pre', 'dim gutter', lines.map((_, i) => i + 1).join('\n')),
      element('pre', 'grow', mark && lines.slice(0, at - 1).join(''), mark,
          lines.slice(at).join('')));
  fill(byId('source'), element('div', 'toolbar', select), text);
  if (mark) mark.scrollIntoView({block: 'center'});
  else text.scrollTop = scrollTop;
}
