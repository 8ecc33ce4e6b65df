// Each kind of sentence that release 0.1.0 stored as a reason, with the code that it becomes.

const PARKED = [
  ['by an operator: app x is no longer configured', 'operator-hold'],
  ['none of its suppliers is configured', 'no-supplier'],
  ['supplier a is no longer configured', 'unconfigured'],
  ['platform 京东 is no longer configured', 'unconfigured'],
  ['app crm is no longer configured', 'unconfigured'],
  ['supplier a has been repointed since the request was sent', 'repointed'],
  ['supplier a gave no result and cannot be asked for one', 'cannot-query'],
  ['supplier a gave no result, and the check retries are spent', 'checks-spent'],
  ['supplier a does not know the request, and might charge a repeat twice', 'request-unknown'],
  ['platform p took no callback, and the callback retries are spent', 'callbacks-spent'],
  ['it was imported, and the previous system may have charged it', 'imported-open'],
  ['every supplier declined, and the recharge retries are spent', 'retries-spent'],
  ['the order deadline passed', 'deadline-passed'],
  ['it is tied to an instance, and app crm no longer pulls', 'no-longer-pulls'],
  ['app crm did not confirm it, and the retries are spent', 'deliveries-spent'],
  ['app crm asked for a person to look at it', 'app-asked'],
  ['a call of app crm failed, and waits for a re-push', 'call-failed'],
  ['a call of app crm failed, and has reached its cap on retries', 'call-failed-at-cap'],
  ['a call of app crm succeeded after its lease', 'call-confirmed-late'],
  ['the call has reached its cap of 3 retries', 'call-at-cap'],
  ['the call succeeded, and would be made twice', 'call-succeeded'],
  ['words that no release wrote', 'verbatim'],
];

const ACTIONS = [
  ['re-pushed', 'repush'],
  ['stopped', 'park'],
  ['cancelled', 'cancel'],
  ['resolved as not-charged', 'resolve'],
  ['imported', 'import'],
  ['discrepancy 0a1b closed', 'close-discrepancy'],
  ['resent', 'resend'],
  ['discarded', 'discard'],
  ['released from host 1', 'release'],
];

const DISCREPANCIES = [
  ['the order came again with other content: vip × 1 for a at 100 fen', 'order-conflict'],
  ['supplier a now says that request R failed, which was closed as charged', 'now-failed'],
  [
    'supplier a now says that it charged request R, which was closed as not charged; it was CHARGED TWICE, since an operator charged it too',
    'now-charged',
  ],
  [
    'supplier a now says that it charged request R, which was closed as not charged; the order failed, so the buyer is refunded',
    'now-charged',
  ],
  [
    'supplier a now says that it charged request R, which was closed as not charged; the order is still being worked, so it may be charged twice',
    'now-charged',
  ],
  ['no statement of a lists the request, which is still open here', 'not-listed'],
  ['no statement of a lists the request, which is booked as charged here', 'not-listed'],
  ['a lists the request as refunded, with no charge, and there is no record of sending it', 'listed-unsent'],
  ['a lists the request as charged 2 times', 'listed-repeatedly'],
  ['a lists the request as pending, and it is booked as charged here', 'listed-otherwise'],
  ['a lists ¥49.81, and reported ¥1.10 when it charged', 'other-cost'],
  ['a lists the request as charged, and the order was charged by other means too', 'listed-and-charged'],
  ['a lists the request as charged, and it was closed as not charged here', 'listed-closed'],
  ['a lists the request as failed, and it is still open here', 'listed-otherwise'],
  ['a lists the request as refunded, perhaps in part, and it is still open here', 'listed-otherwise'],
  ['a lists the request as both charged and failed, and it is still open here', 'listed-otherwise'],
  ['a lists the request as charged, with a refund under way, and it is still open here', 'listed-otherwise'],
  [
    'a lists the request as refunded by more than it was charged, and it is still open here',
    'listed-otherwise',
  ],
];

export const SENTENCES = [
  ...PARKED.map((row) => ['parked', 'message', ...row]),
  ...ACTIONS.map((row) => ['operator', 'action', ...row]),
  ...DISCREPANCIES.map((row) => ['discrepancy', 'message', ...row]),
];
