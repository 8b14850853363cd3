# Temporal's native library needs glibc, so not Alpine.
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && node tools/trim.mjs

FROM node:22-bookworm-slim
# Temporal's client trusts the system's certificates, and the slim image has none.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/examples examples
RUN ln -s /app/dist/forge.js /usr/local/bin/forge && install -d -o node -g node -m 700 /data
ENV NODE_ENV=production FORGE_HOME=/data FORGE_HOST=0.0.0.0
USER node
EXPOSE 4700
CMD ["forge", "api"]
