/** What a platform issued to us. Times are epoch milliseconds. */
export interface AccessToken {
  accessToken: string;
  expiresAt?: number;
  refreshToken?: string;
  /** After this a person must authorize the application again. */
  refreshExpiresAt?: number;
}

export type TokenAnswer =
  | { status: 'issued'; token: AccessToken }
  /** No renewal will succeed until a person acts. */
  | { status: 'refused'; message?: string }
  /** It is worth asking again soon. */
  | { status: 'unknown' | 'not-sent'; message?: string };

/** What the configuration says of a platform's token. */
export interface TokenSource {
  /** Whom the token is for. A stored token is not used for another account. */
  account: string;
  /** To start from. When a person replaces it, it takes the place of the stored one. */
  configured?: AccessToken;
}
