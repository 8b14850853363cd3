// GraphQL and Express read this as they load. Without it they run with their slow checks for development.
process.env.NODE_ENV ??= 'production';
