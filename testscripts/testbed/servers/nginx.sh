debian nginx
provide nginx
