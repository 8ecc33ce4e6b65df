import { BudanError } from './errors.js';
import type { CallOptions } from './recorded-call.js';

type Method<This, Args extends unknown[], Result> = (this: This, ...args: Args) => Result;

export type MethodOptions<This, Args extends unknown[], Result> = Omit<
  CallOptions<This, Args, Result>,
  'operation'
> & {
  /** By default the method's name. */
  operation?: string;
  /** The object that a re-push calls the method on. Needed unless the class has just one, under standard decorators. */
  target?: (...args: Args) => This;
};

/**
 * Fits standard decorators, and TypeScript's `experimentalDecorators`. The types are those that the options'
 * functions declare, and they may leave later arguments out.
 */
export interface MethodDecoration<This, Args extends unknown[], Result> {
  <Decorated extends Method<This, [...Args, ...never[]], Result | PromiseLike<Result>>>(
    method: Decorated,
    context: { kind: 'method' },
  ): Decorated;
  (prototype: object, name: string | symbol, descriptor: PropertyDescriptor): void;
}

export interface Registration<This, Args extends unknown[], Result> {
  recorded: Method<This, Args, Result>;
  /** From now on, re-pushes are run on the object that `target` gives. */
  serve(target: (...args: Args) => This): void;
}

export function methodDecoration<This, Args extends unknown[], Result>(
  options: MethodOptions<This, Args, Result>,
  register: (
    options: CallOptions<This, Args, Result>,
    method: Method<This, Args, Result>,
  ) => Registration<This, Args, Result>,
): MethodDecoration<This, Args, Result> {
  const { target } = options;
  const registerAs = (
    name: string | symbol,
    method: Method<This, Args, Result>,
  ): Registration<This, Args, Result> => {
    const registration = register({ ...options, operation: options.operation ?? String(name) }, method);
    if (target) registration.serve(target);
    return registration;
  };

  function standard(
    method: Method<This, Args, Result>,
    context: ClassMethodDecoratorContext<This>,
  ): Method<This, Args, Result> {
    const registration = registerAs(context.name, method);
    if (target) return registration.recorded;
    let count = 0;
    context.addInitializer(function () {
      if (++count > 1) return;
      registration.serve(() => {
        // Another object may have another account or tenant, so none is picked.
        if (count > 1)
          throw new BudanError('its class has several objects; give `target` to say which one to use');
        return this;
      });
    });
    return registration.recorded;
  }

  function experimental(name: string | symbol, descriptor: PropertyDescriptor): void {
    if (!target)
      throw new BudanError(
        `${String(name)} needs \`target\`, since experimental decorators never see the object`,
      );
    descriptor.value = registerAs(name, descriptor.value as Method<This, Args, Result>).recorded;
  }

  return ((
    first: Method<This, Args, Result>,
    second: string | symbol | ClassMethodDecoratorContext<This>,
    descriptor: PropertyDescriptor,
  ) => {
    if (typeof second === 'object') return standard(first, second);
    experimental(second, descriptor);
    return undefined;
  }) as MethodDecoration<This, Args, Result>;
}
