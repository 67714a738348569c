// The design page: plans the form's request after each edit, and keeps the views in step.
import {markStep, showAnswer, showRefusal} from './answer_view.js';
import {call, oneAtATime} from './api.js';
import {byId, tabs} from './dom.js';
import {NetworkView} from './network_view.js';
import {notify} from './notices.js';
import {Problem} from './problem.js';
import {offerProblemFiles} from './problem_files.js';
import {revealVariable, showForm} from './problem_form.js';
import {showSource} from './source_view.js';
import {showState} from './state_view.js';
import {offerTestCase} from './test_case.js';
import {TreeView} from './tree_view.js';

/** @typedef {import('./domain.js').Domain} Domain */
/** @typedef {import('./messages').PlanRequest} PlanRequest */

export class Workbench {
  constructor() {
    /** @type {Problem | undefined} */
    this.problem = undefined;
    /** @type {{domain: Domain, request: PlanRequest, trace: import('./messages').Trace} | null} */
    this.answered = null;
    this.picked = -1;
    const actions = {
      pickStep: this.pickStep.bind(this),
      showSource: this.showSource.bind(this),
      showVariable: this.showVariable.bind(this),
      supplyMissing: this.supplyMissing.bind(this),
      plan: this.planCallee.bind(this),
    };
    this.actions = actions;
    this.tree = new TreeView(actions);
    this.network = new NetworkView(actions);
    this.replan = oneAtATime(() => this.plan());
    this.showView = tabs(byId('views'), () => this.network.draw(false));
    this.showView('search');
    offerProblemFiles(() => this.problem?.domain, (request) => this.open(request));
    byId('save').onclick = () => this.saveTest();
  }

  /**
   * Another version of the same domain keeps the problem.
   * @param {Domain} domain
   */
  setDomain(domain) {
    if (this.problem?.domain.name !== domain.name) {
      this.problem = Problem.recall(domain);
      this.picked = -1;
      byId('cases').hidden = true;
      notify('file');
    }
    this.problem.domain = domain;
    this.network.setDomain(domain);
    showSource(domain.files);
    this.reshow();
  }

  /** @param {PlanRequest} request */
  open(request) {
    if (this.problem) this.problem = new Problem(this.problem.domain, request);
    this.picked = -1;
    return this.reshow();
  }

  reshow() {
    if (this.problem) showForm(this.problem, this.replan);
    return this.replan();
  }

  async plan() {
    if (!this.problem) return;
    const {domain} = this.problem;
    const request = this.problem.request();
    this.problem.remember();
    byId('results').setAttribute('aria-busy', 'true');
    const trace = await call('TracePlan',
        {...request, domain: domain.name, version: domain.version, explain: true});
    byId('results').setAttribute('aria-busy', 'false');

    this.answered = trace instanceof Error ? null : {domain, request, trace};
    byId('save', 'button').disabled = !this.answered;
    byId('search').classList.toggle('stale', !this.answered);
    if (trace instanceof Error) {
      this.network.setPlan();
      return showRefusal(trace.message);
    }
    this.picked = Math.min(this.picked, trace.plan.steps.length - 1);
    showAnswer(trace.plan, this.picked, this.actions);
    showState(trace, this.picked, this.actions.pickStep);
    this.tree.show(domain, trace.plan, this.picked);
    this.network.setPlan(trace.plan);
  }

  /** @param {number} position */
  pickStep(position) {
    if (!this.answered) return;
    this.picked = position;
    this.showView('search');
    markStep(position);
    showState(this.answered.trace, position, this.actions.pickStep);
    this.tree.pick(position);
  }

  /** @param {string} location */
  showSource(location) {
    this.showView('source');
    if (this.problem) showSource(this.problem.domain.files, location);
  }

  /** @param {string} name */
  showVariable(name) {
    if (this.problem) revealVariable(this.problem, this.replan, name);
  }

  supplyMissing() {
    const {problem, answered} = this;
    if (!problem || !answered) return;
    for (const {variable, keys} of answered.trace.plan.missing) {
      const type = problem.domain.variables.get(variable)?.type;
      if (type) problem.set({variable, keys, value: problem.sampleValue(type)});
    }
    this.showVariable(answered.trace.plan.missing[0].variable);
    this.replan();
  }

  /** @param {import('./domain.js').Callee} callee */
  planCallee(callee) {
    if (!this.problem) return;
    Object.assign(this.problem, {plan: this.problem.sampleCall(callee), hddl: ''});
    this.reshow();
  }

  saveTest() {
    const {answered} = this;
    if (answered) offerTestCase(answered.domain, answered.request, answered.trace.plan);
  }
}
