# From the repository's root: docker build -f deploy/Dockerfile -t plumbline .
FROM node:22-bookworm-slim AS build
WORKDIR /build
ENV ONNXRUNTIME_NODE_INSTALL=skip
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# The XGBoost from npm needs OpenMP, and is built for x64 only; on arm64 Debian's is loaded.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 libxgboost0 \
    && rm -rf /var/lib/apt/lists/* && install -d -o node -g node /data
WORKDIR /app
COPY --from=build /build/package.json ./
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
COPY --from=build /build/lib/preference-model/starter lib/preference-model/starter
# The store and the downloaded encoder both live in the volume.
ENV NODE_ENV=production XDG_CACHE_HOME=/data/cache PLUMBLINE_SERVE_DATA=/data/store PLUMBLINE_SERVE_HOST=0.0.0.0
USER 1000:1000
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=2m CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/app/cli.js"]
CMD ["serve"]
