export const serveErrors = {
  'token-needed': 'Set PLUMBLINE_SERVE_TOKEN to a long random secret, or listen on 127.0.0.1.',
  'cannot-listen': 'Choose another --port or --host, or stop the program that has this one.',
  'wrong-token':
    'Send `Authorization: Bearer TOKEN`; commands read PLUMBLINE_SERVE_TOKEN. In a browser, the token is the password.',
  'foreign-page':
    'Call the server from a program, not a web page. To reach it by another host name, set a token.',
  'bad-request': 'Correct the request; docs/serve.md describes each route.',
  'unknown-route': 'Check the method and the path; docs/serve.md lists the routes.',
  'body-too-large': 'Send the records in several bodies, or raise the limit that the message names.',
  'unknown-encoding': 'Send the body plain, or with `Content-Encoding: gzip`.',
  overloaded: 'Nothing was stored. Send it again after Retry-After; if this lasts, add cores or use Kafka.',
  'shutting-down': 'Nothing was stored. Send it again once the server is back.',
  'slow-shutdown': 'Nothing acknowledged is lost. Raise serve.shutdown, or lower batch.rows.',
  'inbox-write':
    'Nothing in this body was stored. Free some disk space or mend the permissions, then send it again.',
  'inbox-damaged': 'Restore the file that the message names, or move it away to go on without its records.',
  'no-retrainer': 'Ask the process that runs the retrain operator.',
  'no-server': 'Start `plumbline serve`, or give its address with --to.',
  'check-failed': 'Mend each line marked FAIL, as the line under it says.',
  internal: "This is a fault in Plumbline. Please report it, with the server's log.",
} as const;
