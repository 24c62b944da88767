// Uses a report's page as a person would, and leaves what went wrong, or "passed", as the page's only text.
// The test defines `expected` first.
addEventListener('load', () => {
  const failures = [];
  const check = (what, holds) => holds || failures.push(what);
  const find = selector => [...document.querySelectorAll(selector)];
  const named = (selector, text) => find(selector).filter(each => each.textContent === text);
  const send = (element, type) => element.dispatchEvent(new PointerEvent(type, {bubbles: true}));
  const lit = () => find('[data-key]').filter(each => getComputedStyle(each).getPropertyValue('--lit') !== '');
  const shown = () => find('#loops .lines > div').filter(line => line.checkVisibility()).length;
  const isInView = element => {
    const [at, view] = [element, element.closest('.pane')].map(each => each.getBoundingClientRect());
    return at.top >= view.top && at.bottom <= view.bottom && at.left < view.right && at.right > view.left;
  };

  try {
    check('a name ran as code', window.intruded === undefined && find('script').length === 2 && find('img').length === 0);
    check('it fetched something', performance.getEntriesByType('resource').length === 0);
    check('it is wider than the window', document.documentElement.scrollWidth <= innerWidth);
    for (const name of expected.stages) {
      check(`${name} is not in the graph`, named('svg title', name).length === 1);
      for (const part of ['#loops', '#explanations', '#formulas', '#profile'])
        check(`${name} is not in ${part}`, named(`${part} .stage`, name).length > 0);
    }

    const boxes = find('svg rect').map(each => each.getBoundingClientRect());
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const drawing = document.querySelector('svg').getBoundingClientRect();
    check('boxes overlap', !boxes.some(a => boxes.some(b => overlap(a, b))));
    check('a box is cut off', boxes.every(a => a.left >= drawing.left && a.right <= drawing.right && a.bottom <= drawing.bottom));
    check('there is no bar', find('.bar').some(bar => bar.offsetWidth > 50));
    check('memory is not drawn', find('.span').some(span => span.offsetHeight > 50));

    const last = expected.stages.at(-1), node = named('svg title', last)[0].parentNode;
    check('something is lit at first', lit().length === 0);
    send(node.querySelector('rect'), 'pointerover');
    check('a stage does not light just its own uses',
          lit().includes(node) && lit().some(each => each.matches('.bar')) &&
          lit().filter(each => each.matches('bdi')).length === named('bdi', last).length &&
          lit().every(each => !each.matches('bdi') || each.textContent === last));
    check('a lit name looks no different', getComputedStyle(named('#loops bdi', last)[0]).backgroundColor === 'rgb(255, 216, 77)');

    const twins = named('.variable', expected.twins), loop = named('#loops .variable', expected.twins)[0];
    send(loop, 'pointerover');
    check('variables that share a name do not stay apart',
          lit().length > 1 && lit().length < twins.length && lit().every(each => twins.includes(each)));
    send(document.body, 'pointerover');
    check('the light stays on', lit().length === 0);

    const lines = shown(), fold = find('#loops .lines button')[0];
    fold.click();
    check('a loop does not fold', shown() < lines);
    fold.click();
    check('a loop does not unfold', shown() === lines);
    document.querySelector('[data-open=false]').click();
    check('not all is folded', shown() < lines / 2);
    send(node, 'click');
    const produced = named('#loops bdi', last).find(use => use.previousElementSibling?.textContent === 'produce');
    check('a click does not bring a stage into view',
          isInView(produced) && produced.parentNode.nextElementSibling.checkVisibility() &&
          isInView(named('#profile bdi', last)[0]) && named('#explanations bdi', last).some(isInView));
    document.querySelector('[data-show=instructions]').click();
    check('the instructions do not show', named('#instructions bdi', last).some(use => use.checkVisibility() && isInView(use)));
  } catch (problem) {
    failures.push(problem.stack);
  }
  document.documentElement.textContent = failures.length === 0 ? 'passed' : failures.join('\n');
});
