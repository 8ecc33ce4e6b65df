import type { DatabaseGuard } from '../../adapters/store/guard/guard.js';
import type { Runtime } from '../../engine/runner.js';

/** Has the engine obey the guard, and the log say each thing that the guard finds once. */
export function watchDatabase(guard: DatabaseGuard, { destinations, log }: Runtime): void {
  const logged: { kind?: string; folderProblem?: string; isVouchedFor?: boolean } = {};
  guard.on('change', () => {
    const { isHalted, isVouchedFor, trouble, folderProblem } = guard;
    destinations.setHalted(isHalted);
    if (trouble?.kind !== logged.kind) {
      if (trouble) log.error({ cause: trouble.message }, 'the database cannot be used');
      else log.info('the database can be used again');
    }
    if (isVouchedFor && logged.isVouchedFor === false) log.info('the database is vouched for');
    if (folderProblem !== undefined && logged.folderProblem === undefined)
      log.error(
        { cause: folderProblem },
        'stateFolder cannot be written, so a restart will put unfinished orders in doubt',
      );
    Object.assign(logged, { kind: trouble?.kind, folderProblem, isVouchedFor });
  });
}
