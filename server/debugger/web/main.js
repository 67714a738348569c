// Puts the page together.
import {byId, tabs} from './dom.js';
import {DomainPicker} from './domain_picker.js';
import {Live} from './live.js';
import {Workbench} from './workbench.js';

const workbench = new Workbench();
const picker = new DomainPicker((domain) => workbench.setDomain(domain));
const live = new Live(async (request, save) => {
  showPage('workbench');
  await picker.choose(request.domain ?? '', '');
  if (picker.loaded?.version !== request.version) {
    await picker.choose(request.domain ?? '', request.version ?? '');
  }
  if (picker.loaded?.name !== request.domain) return; // It has been deleted.
  await workbench.open(request);
  if (save) workbench.saveTest();
});

const showPage = tabs(byId('pages'), (page) => {
  byId('design-tools').classList.toggle('away', page !== 'workbench');
  workbench.network.draw(false);
  live.update();
});
showPage('workbench');
