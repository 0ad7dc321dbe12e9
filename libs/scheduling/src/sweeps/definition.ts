import { DAY, HOUR, InvalidInput, MINUTE, refuseUnknown, SECOND, toMilliseconds } from '#foundation';
import { stableName, wholeNumber } from '../checks.js';
import { checkPolicies, type Policies } from '../handlers/policies.js';
import { checkTiming, type Timing } from '../timings/index.js';
import type { AnyPass, PassClass, PassOptions } from './pass.js';
import type { SweepOptions } from './sweep.js';

/** A pass with its options checked. Durations are in milliseconds. */
export interface PassDefinition<Instance = AnyPass> {
  sweep: string;
  name: string;
  /** Names the pass in tables, notices and the log. */
  key: string;
  instance: Instance;
  budget: number;
  timeout: number;
  /** When it is cut off, whatever it is doing. */
  deadline: number;
  pageSize: number;
  attempts: number;
  backoff: Policies['backoff'];
}

export interface SweepDefinition {
  name: string;
  handlerName: string;
  timing: Timing;
  slot: string | null;
  passes: PassDefinition[];
}

const OPTIONS_BY_METHOD = {
  apply: ['budget', 'timeout', 'pageSize', 'attempts', 'backoff'],
  applyAtomically: ['timeout'],
  applyBatch: ['budget', 'timeout'],
};

// A last turn may prepare, hang as a batch, and hang again on the guilty record.
const TIMEOUTS_PAST_BUDGET = 4;

export function defineSweep(
  name: string,
  options: SweepOptions,
  instanceOf: (type: PassClass) => AnyPass,
): SweepDefinition {
  stableName(name, 'name');
  refuseUnknown(options, ['timing', 'passes', 'slot'], '');
  if (!Array.isArray(options.passes) || options.passes.length === 0 || options.passes.length > 20) {
    throw new InvalidInput('passes', 'must list 1 to 20 classes');
  }
  const passes = options.passes.map((type) => definePass(name, instanceOf(type)));
  const repeated = passes.find((pass, n) => passes.findIndex((other) => other.name === pass.name) < n);
  if (repeated) throw new InvalidInput('passes', `has two passes named ${repeated.name}`);
  return {
    name,
    handlerName: `sweep:${name}`,
    timing: checkTiming(options.timing, 'timing'),
    slot: options.slot === undefined ? null : stableName(options.slot, 'slot'),
    passes,
  };
}

function definePass(sweep: string, instance: AnyPass): PassDefinition {
  const type = instance.constructor.name;
  const name = stableName(instance.name, `${type}.name`);
  const [shape, ...further] = Object.entries(OPTIONS_BY_METHOD).filter(([method]) => method in instance);
  if (!shape || further.length > 0) {
    throw new InvalidInput(type, 'must have exactly one of the methods apply, applyAtomically and applyBatch');
  }
  if (shape[0] === 'apply' && !('discover' in instance)) throw new InvalidInput(type, 'must have the method discover');

  const options: PassOptions = instance.options ?? {};
  refuseUnknown(options, shape[1], `${type}.options`);
  const isAtomic = 'applyAtomically' in instance;
  const prepares = 'prepare' in instance;
  const usualTimeout = isAtomic ? 10 * MINUTE : (prepares ? 30 : 10) * SECOND;
  const budget = toMilliseconds(options.budget ?? 20 * SECOND, `${type}.options.budget`, 1, DAY);
  const timeout = toMilliseconds(options.timeout ?? usualTimeout, `${type}.options.timeout`, 1, DAY);
  const { attempts = 5, backoff = { first: MINUTE, max: HOUR } } = checkPolicies(options);
  return {
    sweep,
    name,
    key: `${sweep}/${name}`,
    instance,
    budget,
    timeout,
    deadline: isAtomic ? timeout : budget + TIMEOUTS_PAST_BUDGET * timeout,
    pageSize: wholeNumber(options.pageSize ?? (prepares ? 25 : 1000), `${type}.options.pageSize`, 1, 10_000),
    attempts,
    backoff,
  };
}
