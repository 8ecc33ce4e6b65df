// The English of each reason. The admin API and `--json` give these texts too, so programs may depend on them.
import { REPORTS } from './reports.js';
import { FILE_ROWS } from './file-rows.js';
import { FILES } from './files.js';
import { STATEMENTS } from './statements.js';
import { UNATTENDED } from './unattended.js';

/** Why work waits for a person. */
export const PARKED = {
  'operator-hold': 'by an operator: {note}',
  'no-supplier': 'none of its suppliers is configured',
  unconfigured: '{party:term} {name} is no longer configured',
  repointed: 'supplier {supplier} has been repointed since the request was sent',
  'cannot-query': 'supplier {supplier} gave no result and cannot be asked for one',
  'checks-spent': 'supplier {supplier} gave no result, and the check retries are spent',
  'request-unknown': 'supplier {supplier} does not know the request, and might charge a repeat twice',
  'cards-given': 'supplier {supplier} charged it and gave card codes, although the product delivers none',
  'callbacks-spent': 'platform {platform} took no callback, and the callback retries are spent',
  'credentials-refused': 'platform {platform} has turned the credentials down for a day',
  'too-late-to-repeat': "supplier {supplier} gave no result, and the platform's time limit forbids a repeat",
  'doubt-restored': 'in doubt: the database was restored, and may have forgotten a charge or a refund',
  'doubt-unvouched': 'in doubt: nothing shows that the database is not a restored copy',
  underpaid: 'it pays less than half of the listed price',
  'at-a-loss': 'it could be filled only at a loss',
  'no-route': 'no supplier of {product} serves {carrier:term} in {province:term}',
  reversed: 'its charge was taken back before the platform heard of it',
  'being-made-good': 'its charge was taken back, and the order that was made for it is not charged yet',
  'cards-missing': 'supplier {supplier} charged it, and has not given the right number of cards',
  'deadline-in-absence': 'the order deadline passed while budan could not work on it',
  'imported-open': 'it was imported, and the previous system may have charged it',
  'time-limit-unknown':
    "it was imported, and its platform's time limit may have passed; cancel it, or top it up by hand",
  'listed-in-import': 'an imported file lists it as {result:term}',
  'no-longer-pulls': 'it is tied to an instance, and app {app} no longer pulls',
  'deliveries-spent': 'app {app} did not confirm it, and the retries are spent',
  'app-asked': 'app {app} asked for a person to look at it',
  'call-failed': 'a call of app {app} failed, and waits for a re-push',
  'call-failed-at-cap': 'a call of app {app} failed, and has reached its cap on retries',
  'call-confirmed-late': 'a call of app {app} succeeded after its lease',
  'call-at-cap': 'the call has reached its cap of {cap:count} retries',
  'call-succeeded': 'the call succeeded, and would be made twice',
} as const;

/** Why an order failed, or was turned down on arrival. */
export const FAILURES = {
  'account-declined': 'the supplier declined the account',
  'retries-spent': 'every supplier declined, and the recharge retries are spent',
  'deadline-passed': 'the order deadline passed',
  'time-limit': "too little was left of the platform's time limit",
  'platform-cancelled': 'the platform cancelled the order',
  'charge-failed': "the supplier's statement lists the charge as failed",
  cancelled: 'an operator failed the order',
  'unknown-product': 'there is no such product',
  quantity: 'no supplier of this product can fill a quantity above 1',
  price: 'the price is below the minimum for this product',
  'over-limit': 'the order is over a limit',
  'over-quantity': "the quantity is over the product's limit",
  'over-ordersPerAccountPerDay': "the account has reached the product's limit of orders for the day",
  'over-yuanPerDay': 'the order would take the platform over its limit for the day',
  malformed: 'the order was malformed',
  'unknown-order': 'the platform asked for the order, or cancelled it, before it arrived',
} as const;

/** What a person did. */
export const ACTIONS = {
  repush: 're-pushed',
  park: 'stopped',
  cancel: 'cancelled',
  resolve: 'resolved as {as:term}',
  'cancel-unless-charged': 'cancelled, unless its open request is charged,',
  reverse: 'marked as reversed',
  'charge-again': 'charged again',
  refund: 'recorded as refunded',
  'cards-imported': 'imported cards for {product}: {total:count}',
  'cards-removed': 'removed cards: {total:count}',
  'cards-released': 'released cards that were in doubt: {total:count}',
  'cards-shown': 'looked at its cards: {total:count}',
  'cards-handed-in': 'handed in cards: {total:count}',
  'accept-price': 'accepted the price',
  import: 'imported',
  'test-order': 'made as a test',
  'import-result': 'listed as {result:term} in a file imported',
  recover: 'put in doubt',
  'close-discrepancy': 'discrepancy {id} closed',
  resend: 'resent',
  discard: 'discarded',
  release: 'released from {instance}',
} as const;

/** How the outside world contradicts the books. */
export const DISCREPANCIES = {
  'order-conflict': 'the order came again with other content: {content}',
  'late-success':
    'the order succeeded, but {platform} had not taken that by its time limit, and may have refunded the buyer',
  'now-failed': 'supplier {supplier} now says that request {requestId} failed, which was closed as charged',
  'not-made-good':
    'this order was to make good a reversed one, and failed; the buyer has nothing, so refund them',
  'now-charged':
    'supplier {supplier} now says that it charged request {requestId}, which was closed as not charged; {effect:reason}',
  'not-listed': 'no statement of {supplier} lists the request, which is {booking:reason} here',
  'listed-unsent': '{supplier} lists the request as {listing:reason}, and there is no record of sending it',
  'listed-and-charged':
    '{supplier} lists the request as {listing:reason}, and the order was charged by other means too',
  'listed-closed': '{supplier} lists the request as {listing:reason}, and it was closed as not charged here',
  'listed-otherwise': '{supplier} lists the request as {listing:reason}, and it is {booking:reason} here',
  'listed-repeatedly': '{supplier} lists the request as charged {charges:count} times',
  'listed-unclearly': '{supplier} lists the request as charged, with a refund of an unknown amount',
  'other-cost': '{supplier} lists {listedFen:yuan}, and reported {reportedFen:yuan} when it charged',
  'above-price': '{supplier} lists {listedFen:yuan}, for an order whose price is {worthFen:yuan}',
  'above-face-value': '{supplier} lists {listedFen:yuan}, for an order whose face value is {worthFen:yuan}',
} as const;

/** The parts of a discrepancy. */
export const CLAUSES = {
  'also-charged': 'it was CHARGED TWICE, since {by} charged it too',
  'also-reversed': 'the order is marked as reversed, so the buyer may have it twice',
  'also-refunded': 'the order failed, so the buyer is refunded',
  'also-open': 'the order is still being worked, so it may be charged twice',
  'booked-open': 'still open',
  'booked-reversed': 'booked as taken back',
  'booked-charged': 'booked as charged',
  charged: 'charged',
  failed: 'failed',
  pending: 'pending',
  'refund-only': 'refunded, with no charge',
  'refund-of-part': 'refunded, perhaps in part',
  'refund-unknown': 'charged, with a refund of an unknown amount',
  'refund-pending': 'charged, with a refund under way',
  'refund-above-charge': 'refunded by more than it was charged',
  'charged-and-failed': 'both charged and failed',
} as const;

export const ENGLISH = {
  ...{ ...PARKED, ...FAILURES, ...ACTIONS, ...DISCREPANCIES, ...CLAUSES },
  ...REPORTS,
  ...FILES,
  ...UNATTENDED,
  ...FILE_ROWS,

  // Why an action was not carried out.
  'no-such': 'there is no such {subject:term}',
  finished: 'it is finished',
  'not-parked': 'it is not parked',
  'in-flight': 'a call is in flight',
  'being-delivered': 'it is being delivered',
  'other-state': 'it is in another state',
  ended: 'it is {ending:term}; only a resend that names this state takes it',
  'no-instance': 'it is tied to no instance',
  'not-seen': 'it is not among the versions that were seen; look at it again',
  stale: 'it changed in the meantime: {change:reason}; look at it again',
  interrupted: '{cause}; look at it again',
  'already-held': 'an operator has already parked it',
  'held-from-filter': 'it was {hold:reason}; a filter does not take it, so name it',
  'held-by-colleague': 'it was {hold:reason}; ask them, and then resolve it as failed',
  'resolve-instead': 'a request may be at its supplier; resolve it instead',
  'has-result': 'it is already {status:term}',
  'result-is-fixed':
    'it is already {status:term}, and the platform may have heard so; re-push it, or resolve it as notified',
  'has-no-result': 'it is {status:term}, so there is no result to have told the platform',
  'supplier-not-asked': 'the supplier could not be asked just now; try again',
  'supplier-says': 'supplier {supplier} says that it is {answer:term}',
  'supplier-said':
    'supplier {supplier} said earlier that it is {answer:term}, and has not taken that back; --force overrules it',
  'quiet-period': 'the request may still arrive at the supplier; quietPeriod ends in {leftMs:duration}',
  'import-disagrees':
    'an imported file lists it as {result:term}; resolve it as {as:term}, or overrule that (--force)',
  'confirm-elsewhere':
    'no supplier took it; if it was topped up by other means, confirm so (--charged-elsewhere)',
  'confirm-price':
    'it pays less than half of the listed price; cancel it, or name it and accept that (--accept-price)',
  'confirm-loss': 'it could be filled only at a loss; cancel it, or name it and accept that (--accept-price)',
  'confirm-reversal-not-refunded':
    'the platform may have heard of the reversal; check that it has not refunded the buyer, and confirm so (--not-refunded)',
  'confirm-late-not-refunded':
    "the platform's time limit may have passed; check that it has not refunded the buyer, and confirm so (--not-refunded)",
  'confirm-no-forgotten-remedy':
    'the database may have forgotten a new charge or a refund for it; check with the supplier and the platform that there was none, and confirm so (--not-refunded)',
  'not-charged': 'it is {status:term}, so there is no charge to take back',
  'already-reversed': 'it is already marked as reversed',
  'confirm-taken-back':
    'the supplier does not confirm the reversal; check that the buyer has neither the goods nor a refund, and confirm so (--not-refunded)',
  'reversal-confirmed': 'its supplier has confirmed the reversal',
  'reversal-acted-on': 'the reversal has had a remedy, or has been passed on to the platform',
  unreverse: 'marked as not reversed after all',
  'not-reversed': 'it is not reversed',
  'already-refunded': 'a refund is already recorded',
  'already-charged-again': 'it has been charged again, as order {outOrderId}',
  'remedy-instead': 'its charge was taken back; charge it again, or record a refund',
  'cards-need-callback': 'new cards could not reach the buyer without a callback; record a refund',
  'awaits-no-cards': 'it has no open request at a supplier that owes it cards',
  'has-its-cards': 'it has its cards already, and its platform may have been given them',
  'wrong-card-count':
    'the file must hold all of its cards, which are {quantity:count}, and holds {total:count}',
  'needs-cards': 'an order for cards cannot succeed without them',
  'confirm-no-refund':
    'it is in doubt; check with the platform that it was not refunded, and confirm so (--not-refunded)',
  'doubt-remains': 'it is in doubt, and may have been charged; resolve it instead',
  'doubt-passing': 'the other nodes have yet to vouch for the database; try again',
  'doubt-quiet-period':
    'a request that the database has forgotten may still arrive; quietPeriod ends in {leftMs:duration}',
  halted: 'the database must not be worked on; the status says why',

  // What happened since a person looked.
  parked: 'parked',
  'by-person': '{action:reason} by {actor}',
  'by-person-with-note': '{action:reason} by {actor} ({note})',
  'by-statement': 'settled from the statement of {supplier} by {actor}',
  'by-budan': '{event:term} by budan ({cause:reason})',
  notified: 'budan recorded a notification ({supplier})',
  answered: "budan's {event:term} ended as {answer:term}",
  'answered-by': "budan's {event:term} ({party}) ended as {answer:term}",
  sent: 'budan sent it to supplier {supplier}',
  'taken-up': 'budan took it up',

  // What is wrong with the database.
  behind: 'the database has gone back in time: it is a restored copy, or a replica that lagged',
  backup: 'the database is a backup, and does not know what happened after it was taken',
  copied:
    'the database was copied to another, which may have charged its orders since. Set `database` to that copy, unless it was never served',
  stopped:
    '{cause:reason}. No order is taken, sent or failed until you run `budan db recover`; try it with --dry-run first, which tells you what to import before that',
  unfit: '{cause:reason}. No order is taken or sent until that is mended',
  unwritable: 'nothing can be written to the database: {cause:reason}',
  unvouched:
    "nothing shows that the database is not a restored copy, since the witness of {cause:reason} is missing, or the database's address has changed. New orders go on, and the unfinished ones from before are in doubt. If it is a copy, import the orders that it lacks now: `budan db recover --dry-run` tells you which. Otherwise start that node with its stateFolder. Failing that, run `budan db recover` and resolve them",
  'not-durable': 'the database server could lose commits: {settings:reason}',
  'wrong-setting': '{name} is {value}, and must be 1',
  'statement-binlog': 'binlog_format is STATEMENT, and must be ROW or MIXED',
  'disk-full': 'the disk that holds {path} is full',
  'file-replaced': '{path} was removed or replaced while budan had it open; restart budan',
  'write-timeout': 'a write has not ended in time',

  'alert-resolved': 'Resolved: {cause:reason}',
  'alert-withheld': '{key}. See `budan status`.',
  'alert-database': 'Database: {cause:reason}',
  'alert-no-database': '{host} cannot use the database: {cause}',
  'alert-parked': 'Parked {subject:term}s: {total:count} ({reasons:reason})',
  'alert-breaker': 'The circuit breaker of {destination} has opened, with {backlog:count} waiting: {cause}',
  'alert-old-orders':
    'Orders are growing old at {destination}: {backlog:count} waiting, the oldest for {ageMs:duration}',
  'alert-balance': 'The balance at {destination} is low: {balanceFen:yuan}',
  'alert-stock': 'The stock of {product} is low. Cards left: {total:count}',
  'alert-stock-doubt':
    'Cards of {product} are in doubt, and are not sold until they are released: {total:count}',
  'alert-discrepancies': 'Open discrepancies: {total:count}',
  'alert-deadline': 'Orders failed because their deadline passed: {total:count}',
  'alert-token-expiring':
    'The authorization of platform {platform} ends in {leftMs:duration}, and budan cannot extend it; authorize the application again',
  'alert-token-expired':
    'The authorization of platform {platform} has ended, so its callbacks wait; authorize the application again',
  'alert-token-unrenewed': 'The access token of platform {platform} could not be renewed: {cause}',
  'alert-failures':
    '{failures:count} of {requests:count} requests to {destination} were declined or got no clear answer in the last {windowMs:duration}',

  // What `budan check` finds.
  'is-valid': 'is valid',
  'is-usable': 'can be used',
  'has-balance': 'the credentials work, and the balance is {balanceFen:yuan}',
  'no-balance-given': 'the balance could not be read: {cause}',
  'query-works': 'a query for a made-up order was answered "not found"',
  'query-unread':
    'a query for a made-up order was not read as "not found". Check the address, the credentials and the signature first. Map the answer to not-found only if the vendor documents it as "no such order": {cause}',
  'query-misread':
    'a query for a made-up order was read as {answer:term}. The same reading could lose a real order, so it must be not-found',
  'nothing-to-ask': 'it has no call that can be made without an order',
  'credentials-work': 'the credentials work',
  'credentials-fail': 'the credentials were not accepted: {cause}',
  'holds-token': 'budan holds an access token that has not expired',
  'test-alert': 'This is a test alert from {host}.',
  'alert-sent': 'the test alert was taken',
  'alert-refused': 'the test alert was not taken: {cause}',
  'no-alerts': 'alerts.webhookUrl is not configured',
  'test-charged': 'it was charged',
  'test-failed': 'it was not charged',
  'test-declined': 'the supplier declined it',
  'test-not-made': "it was not made, since the supplier's check failed",
  'test-unconfirmed':
    'the answer to the charge was read as charged, but a query did not confirm it. If that answer only means "accepted", map it to pending: {cause}',
  'test-open': 'it has no result yet. The service goes on with it, so do not make it again',
  'test-parked': 'it is parked, and may have been charged: {cause:reason}',

  // Why a supplier has its place in an order's routes, or none.
  'route-listed': 'as listed',
  'route-cost': 'by cost, {costFen:yuan}',
  'route-no-cost': 'its cost is not known',
  'route-results': 'by recent results: {percent:count}% charged, in {durationMs:duration}',
  'route-untried': 'it has no recent results',
  'route-probe': 'as a probe',
  'route-passing': '{why:reason}; {passed:reason}',
  'route-resting': '{supplier} rests after {declines:count} declines in a row',
  'route-not-served': '{supplier} does not serve {place:term}',
  'route-at-loss': '{supplier} costs {costFen:yuan}, which is a loss',
  'route-paused': '{supplier} is paused',
  'route-unavailable': '{supplier} is unavailable',
  'route-single-unit': '{supplier} cannot fill a quantity above 1',

  'check-signs':
    '{finding:reason}; if a minus marks its charges, see suppliers.{supplier}.statement.negativeCharges',
  counted: '{total:count} × {cause:reason}',
  verbatim: '{text}',
  ...STATEMENTS,
} as const;

export type ReasonCode = keyof typeof ENGLISH;
