import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import type { InboundRequest } from '../providers/definition/http';

export interface Route {
  readonly source: string;
  /** Whatever follows the source's name in the path, exactly as sent. */
  readonly rest: string;
}

export function routeOf({ rawPath }: APIGatewayProxyEventV2): Route | undefined {
  const [, source, rest = ''] = /\/webhooks\/([^/]+)(.*)$/.exec(rawPath) ?? [];
  return source === undefined ? undefined : { source, rest };
}

export interface Addressed {
  /** With the source's address as the provider should know it, which a signature may cover. */
  readonly request: InboundRequest;
  /** The API's own address, if that was called in place of the custom domain. The provider may not have moved yet. */
  readonly calledUrl?: string;
}

export function addressed(
  event: APIGatewayProxyEventV2,
  route: Route,
  sourceUrl: string | undefined,
  domainUrl: string | undefined,
): Addressed {
  const headers: Record<string, string> = Object.fromEntries(
    Object.entries(event.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value ?? '']),
  );
  const origin = `${headers['x-forwarded-proto'] ?? 'https'}://${headers.host ?? event.requestContext.domainName}`;
  const query = event.rawQueryString ? `?${event.rawQueryString}` : '';
  const calledUrl = origin + event.rawPath + query;
  const publicUrl = sourceUrl ?? (domainUrl && `${domainUrl}/webhooks/${route.source}`);
  const url = publicUrl ? withRest(publicUrl, route.rest) + query : calledUrl;
  const body = Buffer.from(event.body ?? '', event.isBase64Encoded ? 'base64' : 'utf8');
  return {
    request: { method: event.requestContext.http.method, url, headers, body },
    calledUrl: sourceUrl === undefined && url !== calledUrl ? calledUrl : undefined,
  };
}

function withRest(publicUrl: string, rest: string): string {
  return rest ? publicUrl.replace(/\/$/, '') + rest : publicUrl;
}
